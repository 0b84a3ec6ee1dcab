#!/usr/bin/env bash
# Runs headless Chromium, cut off from the network: chromium.sh PROFILE_FOLDER [ARGUMENT...]
# With --remote-debugging-pipe, it speaks the DevTools protocol on standard input and output.
set -euo pipefail

options=(
  --headless --user-data-dir="$1" --no-first-run --disable-gpu --disable-dev-shm-usage
  --disable-background-networking --disable-component-update --disable-extensions
  --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND'
)
# Its sandbox refuses to start as root, as in a container.
((EUID != 0)) || options+=(--no-sandbox)
exec chromium "${options[@]}" "${@:2}" 3<&0 4>&1 </dev/null >&2
