// The host code of a reproducer. Each starts with `headers`, and takes only the other parts that it needs.
// Nothing here is named with one capital, which a kernel may #define.

//: headers
#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

//: calls
#define RIG_CHECK(call) rig::check(call, #call)

void check(int error, const char* call) {
  if (error == 0) return;
  std::printf("%s gave error %d: %s\n", call, error, cudaGetErrorString(static_cast<cudaError_t>(error)));
  std::exit(1);
}

//: calls that must fail
#define RIG_CHECK(call) rig::check(call, #call)

void check(int error, const char* call) {
  if (error == 0) return;
  std::printf("%s gave error %d: %s\n", call, error, cudaGetErrorString(static_cast<cudaError_t>(error)));
  std::exit(error == expected_error ? 0 : 1);
}

//: memory
void need_gpu() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess) return;
  std::printf("no GPU can be used: %s\n", cudaGetErrorString(error));
  std::exit(2);
}

template <class Element>
struct Array {
  const char* name;
  Element* data;  // on the GPU
  std::vector<Element> before;
  size_t guard;  // bytes of 0xA5 on either side
};

template <class Element>
std::vector<Element> download(const Element* from, size_t count) {
  std::vector<Element> values(count);
  RIG_CHECK(cudaMemcpy(values.data(), from, count * sizeof(Element), cudaMemcpyDeviceToHost));
  return values;
}

//: buffers
template <class Element>
Array<Element> buffer(const char* name, const std::vector<Element>& values) {
  const size_t guard = 4096, bytes = values.size() * sizeof(Element);
  char* memory = nullptr;
  RIG_CHECK(cudaMalloc(&memory, guard + bytes + guard));
  RIG_CHECK(cudaMemset(memory, 0xA5, guard + bytes + guard));
  RIG_CHECK(cudaMemcpy(memory + guard, values.data(), bytes, cudaMemcpyHostToDevice));
  return {name, reinterpret_cast<Element*>(memory + guard), values, guard};
}

//: outputs
// An element that the kernel does not write keeps bytes of 0xCD.
template <class Element>
Array<Element> output(const char* name, size_t count) {
  std::vector<Element> poison(count);
  std::memset(static_cast<void*>(poison.data()), 0xCD, count * sizeof(Element));
  return buffer(name, poison);
}

//: structs
// Each field is generated and compared as an array of its own. These copy it into a buffer of structs, and out again.
template <class Element>
void copy_in(const Array<Element>& field, const Array<uint8_t>& structs, size_t offset, size_t stride) {
  const size_t count = structs.before.size() / stride, width = field.before.size() / count * sizeof(Element);
  RIG_CHECK(cudaMemcpy2D(structs.data + offset, stride, field.data, width, width, count, cudaMemcpyDeviceToDevice));
}

template <class Element>
void copy_out(const Array<Element>& field, const Array<uint8_t>& structs, size_t offset, size_t stride) {
  const size_t count = structs.before.size() / stride, width = field.before.size() / count * sizeof(Element);
  RIG_CHECK(cudaMemcpy2D(field.data, width, structs.data + offset, stride, width, count, cudaMemcpyDeviceToDevice));
}

//: tensor maps
// The sizes and the box list the innermost axis first.
template <class Element>
CUtensorMap tensor_map(Element* data, CUtensorMapDataType type, std::vector<cuuint64_t> sizes,
                       std::vector<cuuint32_t> box, CUtensorMapSwizzle swizzle) {
  std::vector<cuuint64_t> strides;
  for (cuuint64_t size : sizes) strides.push_back(size * (strides.empty() ? sizeof(Element) : strides.back()));
  const std::vector<cuuint32_t> steps(sizes.size(), 1);
  CUtensorMap map;
  RIG_CHECK(cuTensorMapEncodeTiled(&map, type, sizes.size(), data, sizes.data(), strides.data(), box.data(),
                                   steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                                   CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

//: textures
// An array holds a copy of the data as it is now. Axes that the texture lacks have a size of 0.
template <class Element>
cudaTextureObject_t texture(Element* data, cudaChannelFormatKind kind, int channels, cudaExtent size, bool is_array,
                            cudaTextureAddressMode address, cudaTextureFilterMode filter, cudaTextureReadMode read,
                            bool normalized) {
  const int bits = 8 * sizeof(Element);
  const cudaChannelFormatDesc format = {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0,
                                        kind};
  const size_t row = size.width * channels * sizeof(Element), height = size.height ? size.height : 1;
  cudaResourceDesc resource = {};
  if (is_array) {
    cudaMemcpy3DParms copy = {};
    RIG_CHECK(cudaMalloc3DArray(&copy.dstArray, &format, size));
    copy.srcPtr = make_cudaPitchedPtr(data, row, size.width, height);
    copy.extent = make_cudaExtent(size.width, height, size.depth ? size.depth : 1);
    copy.kind = cudaMemcpyDeviceToDevice;
    RIG_CHECK(cudaMemcpy3D(&copy));
    resource.res.array.array = copy.dstArray;
  } else {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {data, format, row};
  }
  cudaTextureDesc description = {{address, address, address}, filter, read};
  description.normalizedCoords = normalized;
  cudaTextureObject_t object = 0;
  RIG_CHECK(cudaCreateTextureObject(&object, &resource, &description, nullptr));
  return object;
}

//: symbol addresses
template <class Variable>
void* address_of(const Variable& variable) {
  void* address = nullptr;
  RIG_CHECK(cudaGetSymbolAddress(&address, variable));
  return address;
}

//: module
CUmodule module;

void load_module(const char* file) {
  RIG_CHECK(cudaFree(nullptr));  // makes the context
  RIG_CHECK(cuModuleLoad(&module, file));
}

void* address_of(const char* variable) {
  CUdeviceptr address = 0;
  RIG_CHECK(cuModuleGetGlobal(&address, nullptr, module, variable));
  return reinterpret_cast<void*>(address);
}

//: symbols
// With no values, it keeps its initialiser.
template <class Element>
Array<Element> symbol(const char* name, void* address, size_t count, const std::vector<Element>& values = {}) {
  if (!values.empty()) RIG_CHECK(cudaMemcpy(address, values.data(), count * sizeof(Element), cudaMemcpyHostToDevice));
  return {name, static_cast<Element*>(address), download(static_cast<Element*>(address), count), 0};
}

//: files
// The elements are the last bytes of a .npy file.
template <class Element>
std::vector<Element> load(const char* name, size_t count) {
  std::vector<Element> values(count);
  std::FILE* file = std::fopen(name, "rb");
  if (!file || std::fseek(file, -static_cast<long>(count * sizeof(Element)), SEEK_END) != 0 ||
      std::fread(values.data(), sizeof(Element), count, file) != count) {
    std::printf("cannot read %s from the working folder\n", name);
    std::exit(2);
  }
  std::fclose(file);
  return values;
}

//: bits
template <class Element, class Bits>
std::vector<Element> from_bits(const std::vector<Bits>& bits) {
  std::vector<Element> values(bits.size());
  std::memcpy(static_cast<void*>(values.data()), bits.data(), bits.size() * sizeof(Bits));
  return values;
}

//: scratch memory
// Shared and local memory keep what an earlier kernel left there, which may be the right answer. This overwrites it.
__global__ void fill_scratch_memory(int shared_bytes) {
  extern __shared__ char rig_shared[];
  volatile char stack[1024];
  for (int i = 0; i < 1024; ++i) stack[(i + shared_bytes) % 1024] = char(0x8B);
  for (int i = threadIdx.x; i < shared_bytes; i += blockDim.x) static_cast<volatile char*>(rig_shared)[i] = stack[0];
}

void poison_scratch_memory() {
  const void* function = reinterpret_cast<const void*>(fill_scratch_memory);
  int multiprocessors = 0, most = 0;
  RIG_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  RIG_CHECK(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  RIG_CHECK(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  for (int shared : {0, most}) {
    void* pointers[] = {&shared};
    RIG_CHECK(cudaLaunchKernel(function, dim3(16 * multiprocessors), dim3(128), pointers, shared, nullptr));
  }
}

//: launch
template <class Kernel, class... Arguments>
void launch(Kernel* kernel, dim3 grid, dim3 block, int shared, Arguments... arguments) {
  const void* function = reinterpret_cast<const void*>(kernel);
  void* pointers[] = {&arguments..., nullptr};
  if (shared > 0) RIG_CHECK(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
  RIG_CHECK(cudaLaunchKernel(function, grid, block, pointers, shared, nullptr));
}

//: launch with attributes
// A cluster of dim3(0) is none.
template <class Kernel, class... Arguments>
void launch(Kernel* kernel, dim3 grid, dim3 block, int shared, dim3 cluster, bool cooperative, Arguments... arguments) {
  const void* function = reinterpret_cast<const void*>(kernel);
  void* pointers[] = {&arguments..., nullptr};
  if (shared > 0) RIG_CHECK(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
  if (cluster.x * cluster.y * cluster.z > 8)
    RIG_CHECK(cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeCooperative}, {cudaLaunchAttributeClusterDimension}};
  attributes[0].val.cooperative = cooperative;
  attributes[1].val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config = {grid, block, size_t(shared), nullptr, attributes, cluster.x > 0 ? 2u : 1u};
  RIG_CHECK(cudaLaunchKernelExC(&config, function, pointers));
}

//: launch from the module
// A cluster of dim3(0) is none.
template <class... Arguments>
void launch(const char* kernel, dim3 grid, dim3 block, int shared, dim3 cluster, bool cooperative,
            Arguments... arguments) {
  CUfunction function = nullptr;
  void* pointers[] = {&arguments..., nullptr};
  RIG_CHECK(cuModuleGetFunction(&function, module, kernel));
  if (shared > 0) RIG_CHECK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared));
  if (cluster.x * cluster.y * cluster.z > 8)
    RIG_CHECK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  CUlaunchAttribute attributes[2] = {{CU_LAUNCH_ATTRIBUTE_COOPERATIVE}, {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}};
  attributes[0].value.cooperative = cooperative;
  attributes[1].value.clusterDim = {cluster.x, cluster.y, cluster.z};
  const CUlaunchConfig config = {grid.x,  grid.y,           grid.z,  block.x,    block.y,
                                 block.z, unsigned(shared), nullptr, attributes, cluster.x > 0 ? 2u : 1u};
  RIG_CHECK(cuLaunchKernelEx(&config, function, pointers, nullptr));
}

//: deadline
void give_up_after(unsigned seconds) {
  std::signal(SIGALRM, [](int) { _exit(write(1, "wrong: the kernel is still running\n", 35) > 0 ? 1 : 2); });
  alarm(seconds);
}

//: comparing
bool failed = false;

template <class Element>
long double number(Element value) {
  return static_cast<typename std::conditional<std::is_arithmetic<Element>::value, Element, float>::type>(value);
}

template <class Element>
bool same(Element got, Element expected) {
  return std::memcmp(&got, &expected, sizeof got) == 0 || (std::isnan(number(got)) && std::isnan(number(expected)));
}

// Checks the guards too. `expected` is only shown, and may be empty.
template <class Element, class Test>
void expect_each(const Array<Element>& array, const std::vector<Element>& expected, Test is_right) {
  const std::vector<Element> got = download(array.data, array.before.size());
  const int digits = std::is_integral<Element>::value ? 20 : sizeof(Element) == 8 ? 17 : 9;
  size_t wrong = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    if (is_right(got, i) || ++wrong > 5) continue;
    std::printf("%s[%zu] is %.*Lg", array.name, i, digits, number(got[i]));
    expected.empty() ? std::puts("") : std::printf(", expected %.*Lg\n", digits, number(expected[i]));
  }
  if (wrong > 0) std::printf("%s: %zu of %zu elements are wrong\n", array.name, wrong, got.size());
  const std::vector<uint8_t> guard(array.guard, 0xA5);
  const uint8_t* start = reinterpret_cast<const uint8_t*>(array.data);
  const bool overrun = array.guard > 0 && (download(start - array.guard, array.guard) != guard ||
                                           download(start + got.size() * sizeof(Element), array.guard) != guard);
  if (overrun) std::printf("%s: memory beside it was written\n", array.name);
  failed = failed || wrong > 0 || overrun;
}

template <class Element>
void expect(const Array<Element>& array, const std::vector<Element>& expected) {
  expect_each(array, expected, [&](const std::vector<Element>& got, size_t i) { return same(got[i], expected[i]); });
}

//: tolerance
// Neighbouring values of the type have neighbouring ranks.
template <class Element>
long double rank(Element value) {
  if (std::is_integral<Element>::value) return number(value);
  const uint64_t sign = uint64_t(1) << (8 * sizeof value - 1);
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits & sign ? -static_cast<long double>(bits ^ sign) : bits;
}

template <class Element>
bool within(Element got, Element expected, uint64_t ulp, double absolute, double relative) {
  const long double error = fabsl(number(got) - number(expected));
  if (!std::isfinite(error)) return same(got, expected);
  return fabsl(rank(got) - rank(expected)) <= ulp || error <= absolute || error <= relative * fabsl(number(expected));
}

//: nmse
template <class Element>
void expect_nmse(const Array<Element>& array, const std::vector<Element>& expected, double most,
                 const std::vector<uint8_t>& chosen = {}) {
  const std::vector<Element> got = download(array.data, expected.size());
  long double errors = 0, squares = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    if (!std::isfinite(number(expected[i])) || (!chosen.empty() && !chosen[i])) continue;
    errors += powl(number(got[i]) - number(expected[i]), 2);
    squares += powl(number(expected[i]), 2);
  }
  if (errors <= most * squares) return;
  std::printf("%s: its nmse is %Lg, above %g\n", array.name, errors / squares, most);
  failed = true;
}

//: bit patterns
// run.sh holds these lines of one execution against those of the next.
template <class Element>
void print_hash(const Array<Element>& array) {
  uint64_t hash = 0xcbf29ce484222325;
  for (uint8_t byte : download(reinterpret_cast<uint8_t*>(array.data), array.before.size() * sizeof(Element)))
    hash = (hash ^ byte) * 0x100000001b3;
  std::printf("%s has the hash %016llx\n", array.name, static_cast<unsigned long long>(hash));
}
