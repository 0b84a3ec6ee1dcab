"""The right output of convolution.cl. ocltune passes a folder that holds the inputs."""

import json
import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
sizes = json.loads((folder / "sizes.json").read_text())
width, height, side = sizes["width"], sizes["height"], sizes["SIDE"]

# Buffers arrive flat.
image = np.load(folder / "in.npy").reshape(height + side - 1, width + side - 1)
weights = np.load(folder / "weights.npy").reshape(side, side)

out = np.zeros((height, width))
for (j, i), weight in np.ndenumerate(weights):
    out += weight * image[j : j + height, i : i + width]

# Any shape and number type will do: ocltune converts it to the buffer's.
np.save(folder / "out.npy", out)
