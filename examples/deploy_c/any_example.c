/* Runs one of the examples through ocltune_enqueue, and checks its result on the host.
 * Usage: any_example BESTS.json NAME SOURCE.cl N...
 * Each N is a size to run at; the example's other sizes follow from it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <ocltune/ocltune.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every element here has four bytes. */
typedef union Element {
  float real;
  int whole;
} Element;

typedef struct Array {
  const char* name;
  int count;
  Element* data;
} Array;

static ocltune_bests* bests;
static const char* name;
static char source[1 << 16];
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void require(int holds, const char* complaint) {
  if (holds) return;
  fprintf(stderr, "any_example: %s\n", complaint);
  exit(1);
}

static void check(ocltune_status status) { require(status == OCLTUNE_OK, ocltune_last_error()); }

/* Small whole numbers, whose sums are exact in any order. */
static Array reals(const char* buffer, int count) {
  const Array array = {buffer, count, calloc((size_t)count, sizeof(Element))};
  require(array.data != NULL, "out of memory");
  for (int i = 0; i < count; i++) array.data[i].real = (float)(rand() % 9 - 4);
  return array;
}

/* Runs the plan on the arrays, and reads the last one back. */
static void run(const ocltune_size* sizes, size_t size_count, Array* arrays, size_t count) {
  ocltune_buffer buffers[3];
  for (size_t i = 0; i < count; i++) {
    buffers[i].name = arrays[i].name;
    buffers[i].memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR,
                                       sizeof(Element) * arrays[i].count, arrays[i].data, NULL);
  }
  const ocltune_plan* plan = NULL;
  check(ocltune_look_up(bests, name, source, device, sizes, size_count, &plan));
  check(ocltune_enqueue(plan, queue, buffers, count, NULL));
  printf("%s\n", plan->description);
  ocltune_release_plan(plan);
  const Array* result = &arrays[count - 1];
  clEnqueueReadBuffer(queue, buffers[count - 1].memory, CL_TRUE, 0, sizeof(Element) * result->count,
                      result->data, 0, NULL, NULL);
  for (size_t i = 0; i < count; i++) clReleaseMemObject(buffers[i].memory);
}

/* Each of these leaves its arrays in `a`, and returns the number of wrong elements. */

static int affine(int n, Array* a) {
  a[0] = reals("in", n);
  a[1] = reals("out", n);
  run((ocltune_size[]){{"n", n}}, 1, a, 2);
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += a[1].data[i].real != 2 * a[0].data[i].real + 1;
  return wrong;
}

static int transpose(int rows, Array* a) {
  const int cols = rows / 2 + 1;
  a[0] = reals("in", rows * cols);
  a[1] = reals("out", rows * cols);
  run((ocltune_size[]){{"rows", rows}, {"cols", cols}}, 2, a, 2);
  int wrong = 0;
  for (int i = 0; i < rows * cols; i++) {
    wrong += a[1].data[i % cols * rows + i / cols].real != a[0].data[i].real;
  }
  return wrong;
}

static int reduce(int n, Array* a) {
  a[0] = reals("in", n);
  a[1] = reals("total", 1);
  run((ocltune_size[]){{"n", n}}, 1, a, 2);
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[0].data[i].real;
  return a[1].data[0].real != sum;
}

static int matmul(int n, Array* a) {
  const int m = n / 2 + 1;
  const int k = n / 3 + 1;
  a[0] = reals("a", m * k);
  a[1] = reals("b", k * n);
  a[2] = reals("c", m * n);
  run((ocltune_size[]){{"m", m}, {"n", n}, {"k", k}}, 3, a, 3);
  int wrong = 0;
  for (int i = 0; i < m * n; i++) {
    float sum = 0;
    for (int j = 0; j < k; j++)
      sum += a[0].data[i / n * k + j].real * a[1].data[j * n + i % n].real;
    wrong += a[2].data[i].real != sum;
  }
  return wrong;
}

static int convolution(int width, Array* a) {
  const int height = width / 2 + 1;
  const int pitch = width + 6;
  a[0] = reals("in", pitch * (height + 6));
  a[1] = reals("weights", 49);
  a[2] = reals("out", width * height);
  run((ocltune_size[]){{"width", width}, {"height", height}, {"radius", 3}}, 3, a, 3);
  int wrong = 0;
  for (int i = 0; i < width * height; i++) {
    const Element* corner = &a[0].data[i / width * pitch + i % width];
    float sum = 0;
    for (int j = 0; j < 49; j++) sum += a[1].data[j].real * corner[j / 7 * pitch + j % 7].real;
    wrong += a[2].data[i].real != sum;
  }
  return wrong;
}

static int sort(int n, Array* a) {
  a[0] = reals("keys", n);
  for (int i = 0; i < n; i++) {
    const int other = rand() % (i + 1);
    a[0].data[i] = a[0].data[other];
    a[0].data[other].whole = i;
  }
  run((ocltune_size[]){{"n", n}}, 1, a, 1);
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += a[0].data[i].whole != i;
  return wrong;
}

/* A ring, in which each vertex is joined to the two before and the two after it. As the graph and
 * the levels are passed, the problem's setup does not run. */
static int bfs(int n, Array* a) {
  const int steps[] = {n - 2, n - 1, 1, 2};
  a[0] = reals("first", n + 1);
  a[1] = reals("edges", 4 * n);
  a[2] = reals("level", n);
  for (int v = 0; v <= n; v++) a[0].data[v].whole = 4 * v;
  for (int e = 0; e < 4 * n; e++) a[1].data[e].whole = (e / 4 + steps[e % 4]) % n;
  for (int v = 0; v < n; v++) a[2].data[v].whole = v == 0 ? 0 : -1;
  run((ocltune_size[]){{"n", n}, {"degree", 4}}, 2, a, 3);
  int wrong = 0;
  for (int v = 0; v < n; v++) wrong += a[2].data[v].whole != ((v < n - v ? v : n - v) + 1) / 2;
  return wrong;
}

static int count_wrong(int n, Array* arrays) {
  if (strcmp(name, "bfs") == 0) return bfs(n, arrays);
  if (strcmp(name, "convolution") == 0) return convolution(n, arrays);
  if (strcmp(name, "faults") == 0) return affine(n, arrays);
  if (strcmp(name, "matmul") == 0) return matmul(n, arrays);
  if (strcmp(name, "reduce") == 0) return reduce(n, arrays);
  if (strcmp(name, "sort") == 0) return sort(n, arrays);
  require(strcmp(name, "transpose") == 0, "there is no such example");
  return transpose(n, arrays);
}

int main(int argc, char** argv) {
  require(argc > 4, "usage: any_example BESTS.json NAME SOURCE.cl N...");
  name = argv[2];
  FILE* file = fopen(argv[3], "r");
  require(file != NULL && fread(source, 1, sizeof source - 1, file) > 0, "cannot read the source");
  fclose(file);
  cl_platform_id platform = NULL;
  require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
          "there is no OpenCL device");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  check(ocltune_open_file(argv[1], &bests));
  for (int i = 4; i < argc; i++) {
    const long n = strtol(argv[i], NULL, 10);
    require(n >= 3 && n <= 30000, "a size lies between 3 and 30000");
    Array arrays[3] = {{NULL, 0, NULL}};
    require(count_wrong((int)n, arrays) == 0, "the result is wrong");
    printf("Right at %ld.\n", n);
    for (int j = 0; j < 3; j++) free(arrays[j].data);
  }
  ocltune_close(bests);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
