description: Thrust's sort, scan and reduction agree with the standard library's.
tags: [libraries]
source: |
  #include <thrust/device_vector.h>
  #include <thrust/reduce.h>
  #include <thrust/scan.h>
  #include <thrust/sort.h>
  #include <algorithm>
  #include <cstdio>
  #include <numeric>
  #include <vector>

  void report(const char* step, const thrust::device_vector<unsigned>& got, const std::vector<unsigned>& right) {
    std::vector<unsigned> copy(got.size());
    thrust::copy(got.begin(), got.end(), copy.begin());
    printf("%s %s\n", step, copy == right ? "agrees" : "differs");
  }

  int main() {
    std::vector<unsigned> host(1 << 20);
    for (unsigned i = 0; i < host.size(); ++i) host[i] = i * i * 2654435761u;
    thrust::device_vector<unsigned> device(host);

    thrust::sort(device.begin(), device.end());
    std::sort(host.begin(), host.end());
    report("sort", device, host);

    thrust::inclusive_scan(device.begin(), device.end(), device.begin());
    std::partial_sum(host.begin(), host.end(), host.begin());
    report("scan", device, host);

    const bool same = thrust::reduce(device.begin(), device.end()) == std::accumulate(host.begin(), host.end(), 0u);
    printf("reduce %s\n", same ? "agrees" : "differs");
  }
program:
  stdout: |
    sort agrees
    scan agrees
    reduce agrees
