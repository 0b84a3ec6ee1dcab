// Merge sort: sort short runs in place, then merge neighbouring runs until one is left.

kernel void sort_runs(global uint* keys, int n, int run) {
  const int begin = get_global_id(0) * run, end = min(n, begin + run);
  for (int i = begin + 1; i < end; ++i) {
    const uint key = keys[i];
    int at = i;
    for (; at > begin && keys[at - 1] > key; --at) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}

// Each work-item writes `items` keys of the merge of two runs, each of `width` keys.
kernel void merge_runs(global const uint* from, global uint* to, int n, int width, int items) {
  const int first = get_global_id(0) * items;
  if (first >= n) return;
  const int left = first / (2 * width) * (2 * width);
  const int right = min(n, left + width), end = min(n, right + width);

  // Bisect for how many of the keys before `first` come from the left run.
  const int before = first - left;
  int low = max(0, before - (end - right)), high = min(before, right - left);
  while (low < high) {
    const int middle = (low + high) / 2;
    const bool is_before = from[left + middle] <= from[right + before - 1 - middle];
    low = is_before ? middle + 1 : low;
    high = is_before ? high : middle;
  }

  int i = left + low, j = right + before - low;
  for (int at = first; at < min(end, first + items); ++at) {
    const uint a = from[min(i, n - 1)], b = from[min(j, n - 1)];
    const bool takes_left = (j == end) | ((i < right) & (a <= b));
    to[at] = takes_left ? a : b;
    i += takes_left;
    j += !takes_left;
  }
}

// Shell sort, by one work-item.
kernel void sort_reference(global uint* keys, int n) {
  for (int gap = n; gap > 1;) {
    gap = max(1, (int)(gap / 2.3f));
    for (int i = gap; i < n; ++i) {
      const uint key = keys[i];
      int at = i;
      for (; at >= gap && keys[at - gap] > key; at -= gap) keys[at] = keys[at - gap];
      keys[at] = key;
    }
  }
}
