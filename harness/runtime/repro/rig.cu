// The host code of a reproducer. Each starts with `headers`, and takes only the other parts that it needs.
// Nothing here is named with one capital, which a kernel may #define.

//: headers
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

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
// Looking the driver's functions up saves linking against it.
void* driver_function(const char* name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }
#define RIG_TEXT(name) #name
#define RIG_DRIVER(name) reinterpret_cast<decltype(&name)>(rig::driver_function(RIG_TEXT(name)))

// The program's argument. It chooses what surrounds the data, which must make no difference to the result.
int execution = 0;

void start(const char* argument) {
  execution = argument ? std::atoi(argument) : 0;
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess) {
    std::printf("no GPU can be used: %s\n", cudaGetErrorString(error));
    std::exit(2);
  }
  RIG_CHECK(cudaFree(nullptr));  // makes the context
}

// Returns the word for shared, local and heap memory and for padding: a NaN, or an extreme value of some type.
uint32_t scratch_poison() {
  const uint32_t words[] = {0x7fffffff, 0x7b7b7b7b, 0xfbfbfbfb, 0x80008000, 0};
  return words[execution % 5];
}

void fill(void* memory, size_t bytes, uint32_t word) {
  for (size_t i = 0; i < bytes; ++i) static_cast<uint8_t*>(memory)[i] = uint8_t(word >> i % 4 * 8);
}

template <class Element>
struct Array {
  const char* name;
  Element* data;  // on the GPU
  std::vector<Element> before;
  std::vector<uint8_t> front, back;  // what is mapped on either side
};

template <class Element>
std::vector<Element> download(const Element* from, size_t count) {
  std::vector<Element> values(count);
  if (count > 0) RIG_CHECK(cudaMemcpy(values.data(), from, count * sizeof(Element), cudaMemcpyDeviceToHost));
  return values;
}

//: buffers
// Each buffer has memory of its own, amid unmapped addresses. It lies in the middle, at the end or at the start of that
// memory. The rest holds one of the poisons, which are a NaN and the extremes of various types.
template <class Element>
Array<Element> buffer(const char* name, const std::vector<Element>& values, const std::vector<uint32_t>& poisons,
                      size_t alignment = 256) {
  const size_t page = 2 << 20, fence = 1 << 30, bytes = values.size() * sizeof(Element), size = (bytes / page + 2) * page;
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr reserved = 0;
  RIG_CHECK(RIG_DRIVER(cuMemCreate)(&memory, size, &properties, 0));
  RIG_CHECK(RIG_DRIVER(cuMemAddressReserve)(&reserved, fence + size + fence, 0, 0, 0));
  RIG_CHECK(RIG_DRIVER(cuMemMap)(reserved + fence, size, 0, memory, 0));
  RIG_CHECK(RIG_DRIVER(cuMemSetAccess)(reserved + fence, size, &access, 1));

  const size_t offsets[] = {page / 2, (size - bytes) / alignment * alignment, 0}, offset = offsets[execution % 3];
  std::vector<uint8_t> all(size);
  fill(all.data(), size, poisons[execution % poisons.size()]);
  std::memcpy(all.data() + offset, values.data(), bytes);
  char* start = reinterpret_cast<char*>(reserved + fence);
  RIG_CHECK(cudaMemcpy(start, all.data(), size, cudaMemcpyHostToDevice));
  return {name, reinterpret_cast<Element*>(start + offset), values, {all.begin(), all.begin() + offset},
          {all.begin() + offset + bytes, all.end()}};
}

//: outputs
// An element that the kernel does not write keeps the poison.
template <class Element>
Array<Element> output(const char* name, size_t count, const std::vector<uint32_t>& poisons, size_t alignment = 256) {
  std::vector<Element> values(count);
  fill(values.data(), count * sizeof(Element), poisons[execution % poisons.size()]);
  return buffer(name, values, poisons, alignment);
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
  RIG_CHECK(RIG_DRIVER(cuTensorMapEncodeTiled)(&map, type, sizes.size(), data, sizes.data(), strides.data(), box.data(),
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

//: kernel addresses
template <class Kernel>
CUfunction function_of(Kernel* kernel) {
  CUfunction function = nullptr;
  RIG_CHECK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)));
  return function;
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

void load_module(const char* file) { RIG_CHECK(RIG_DRIVER(cuModuleLoad)(&module, file)); }

CUfunction function_of(const char* kernel) {
  CUfunction function = nullptr;
  RIG_CHECK(RIG_DRIVER(cuModuleGetFunction)(&function, module, kernel));
  return function;
}

void* address_of(const char* variable) {
  CUdeviceptr address = 0;
  RIG_CHECK(RIG_DRIVER(cuModuleGetGlobal)(&address, nullptr, module, variable));
  return reinterpret_cast<void*>(address);
}

//: symbols
// With no values, it keeps its initialiser.
template <class Element>
Array<Element> symbol(const char* name, void* address, size_t count, const std::vector<Element>& values = {}) {
  if (!values.empty()) RIG_CHECK(cudaMemcpy(address, values.data(), count * sizeof(Element), cudaMemcpyHostToDevice));
  return {name, static_cast<Element*>(address), download(static_cast<Element*>(address), count), {}, {}};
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

//: launch
// A cluster of dim3(0) is none.
template <class... Arguments>
void launch(CUfunction function, dim3 grid, dim3 block, int shared, dim3 cluster, bool cooperative,
            const Arguments&... arguments) {
  const auto set = RIG_DRIVER(cuFuncSetAttribute);
  if (shared > 0) RIG_CHECK(set(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared));
  if (cluster.x * cluster.y * cluster.z > 8) RIG_CHECK(set(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  CUlaunchAttribute attributes[2] = {{CU_LAUNCH_ATTRIBUTE_COOPERATIVE}, {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}};
  attributes[0].value.cooperative = cooperative;
  attributes[1].value.clusterDim = {cluster.x, cluster.y, cluster.z};
  const CUlaunchConfig config = {grid.x,  grid.y,           grid.z,  block.x,    block.y,
                                 block.z, unsigned(shared), nullptr, attributes, cluster.x > 0 ? 2u : 1u};

  // From driver 550 on, the arguments go in one block, with poison between them.
  const auto locate = reinterpret_cast<int (*)(CUfunction, size_t, size_t*, size_t*)>(driver_function("cuFuncGetParamInfo"));
  void* pointers[] = {const_cast<Arguments*>(&arguments)..., nullptr};
  std::vector<char> packed(32768);
  fill(packed.data(), packed.size(), scratch_poison());
  size_t end = 0;
  for (size_t n = 0, offset = 0, bytes = 0; locate && pointers[n]; ++n, end = offset + bytes) {
    RIG_CHECK(locate(function, n, &offset, &bytes));
    std::memcpy(&packed[offset], pointers[n], bytes);
  }
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &end, nullptr};
  RIG_CHECK(RIG_DRIVER(cuLaunchKernelEx)(&config, function, end > 0 ? nullptr : pointers, end > 0 ? extra : nullptr));
}

//: scratch memory
// Shared and local memory keep what an earlier kernel left there, which may be the right answer. This overwrites it.
__global__ void fill_scratch_memory(uint32_t word, int shared_words) {
  extern __shared__ uint32_t rig_shared[];
  volatile uint32_t stack[256];
  for (int i = 0; i < 256; ++i) stack[(i + shared_words) % 256] = word;
  for (int i = threadIdx.x; i < shared_words; i += blockDim.x) static_cast<volatile uint32_t*>(rig_shared)[i] = stack[0];
}

void poison_scratch_memory() {
  int multiprocessors = 0, most = 0;
  RIG_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  RIG_CHECK(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  for (int shared : {0, most})
    launch(function_of(fill_scratch_memory), dim3(16 * multiprocessors), dim3(128), shared, dim3(0), false, scratch_poison(), shared / 4);
}

//: heap
// Takes all of the heap in ever smaller blocks, fills them and frees them.
__global__ void fill_heap(uint32_t word) {
  uint32_t* blocks[200];
  int count = 0;
  for (size_t words = 1 << 19; words > 0; words /= 4) {
    for (; count < 200 && (blocks[count] = static_cast<uint32_t*>(malloc(4 * words))); ++count)
      for (size_t i = 0; i < words; ++i) blocks[count][i] = word;
  }
  while (count > 0) free(blocks[--count]);
}

void poison_heap() { launch(function_of(fill_heap), dim3(1), dim3(1), 0, dim3(0), false, scratch_poison()); }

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
  const uint8_t* start = reinterpret_cast<const uint8_t*>(array.data);
  const bool overrun = download(start - array.front.size(), array.front.size()) != array.front ||
                       download(start + got.size() * sizeof(Element), array.back.size()) != array.back;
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
void print_hash(const Array<Element>& array, const std::vector<uint8_t>& chosen = {}) {
  const std::vector<uint8_t> bytes = download(reinterpret_cast<uint8_t*>(array.data), array.before.size() * sizeof(Element));
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (chosen.empty() || chosen[i / sizeof(Element)]) hash = (hash ^ bytes[i]) * 0x100000001b3;
  }
  std::printf("%s has the hash %016llx\n", array.name, static_cast<unsigned long long>(hash));
}
