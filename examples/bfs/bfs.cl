// Breadth-first search, a level a pass. Vertex v's neighbours are edges[first[v] .. first[v + 1]).
#define UNSEEN (-1)

// Joins v to (c - v) mod n for several random c, which gives each edge in both directions.
kernel void make_graph(global const uint* random, global int* first, global int* edges,
                       global int* level, int n, int degree) {
  const int v = get_global_id(0);
  first[v] = v * degree;
  if (v == n) return;
  for (int k = 0; k < degree; ++k) edges[v * degree + k] = (random[k] % n + n - v) % n;
  level[v] = v == 0 ? 0 : UNSEEN;
}

// The frontier marks its neighbours. This is cheap while the frontier is small.
kernel void push(global const int* first, global const int* edges, global const int* level,
                 global uchar* reached, int n, int depth) {
  const int v = get_global_id(0);
  if (v >= n || level[v] != depth) return;
  for (int e = first[v]; e < first[v + 1]; ++e) reached[edges[e]] = 1;
}

// Each unseen vertex looks for a neighbour in the frontier. This is cheap once few are unseen.
kernel void pull(global const int* first, global const int* edges, global const int* level,
                 global uchar* reached, int n, int depth) {
  const int v = get_global_id(0);
  if (v >= n || level[v] != UNSEEN) return;
  for (int e = first[v]; e < first[v + 1]; ++e) {
    if (level[edges[e]] != depth) continue;
    reached[v] = 1;
    return;
  }
}

// Makes the next frontier. Work-items that find nothing leave the flag alone.
kernel void settle(global const uchar* reached, global int* level, global int* grew, int n,
                   int depth) {
  const int v = get_global_id(0);
  if (v >= n || !reached[v] || level[v] != UNSEEN) return;
  level[v] = depth + 1;
  *grew = 1;
}

// The textbook's search, by one work-item.
kernel void bfs_reference(global const int* first, global const int* edges, global int* level,
                          global int* queue) {
  queue[0] = 0;
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int v = queue[head];
    for (int e = first[v]; e < first[v + 1]; ++e) {
      if (level[edges[e]] != UNSEEN) continue;
      level[edges[e]] = level[v] + 1;
      queue[tail++] = edges[e];
    }
  }
}
