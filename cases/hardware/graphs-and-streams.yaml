description: Work forks to a second stream and joins again, first directly and then as a graph that is launched ten times.
tags: [hardware]
source: |
  #include <cstdio>
  // The wait makes a missing dependency show.
  __global__ void add_late(int* to, const int* from) {
    for (const long long start = clock64(); clock64() < start + 100000;) continue;
    *to += *from;
  }
  __global__ void add_both(int* x) { x[0] = (x[1] + x[2]) % 1000; }
  int main() {
    int* x;
    int host[3] = {1, 0, 5};
    cudaMalloc(&x, sizeof host);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    cudaStream_t first, second;
    cudaEvent_t forked, joined;
    for (auto* stream : {&first, &second}) cudaStreamCreate(stream);
    for (auto* event : {&forked, &joined}) cudaEventCreate(event);
    const auto step = [&] {
      cudaEventRecord(forked, first);
      cudaStreamWaitEvent(second, forked);
      add_late<<<1, 1, 0, first>>>(x + 1, x);
      for (int n = 0; n < 2; ++n) add_late<<<1, 1, 0, second>>>(x + 2, x);
      cudaEventRecord(joined, second);
      cudaStreamWaitEvent(first, joined);
      add_both<<<1, 1, 0, first>>>(x);
    };
    step();
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    step();
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    for (int n = 0; n < 10; ++n) cudaGraphLaunch(runnable, first);
    int got[3];
    cudaMemcpy(got, x, sizeof got, cudaMemcpyDeviceToHost);
    for (int n = 0; n < 11; ++n) host[1] += host[0], host[2] += 2 * host[0], host[0] = (host[1] + host[2]) % 1000;
    std::printf("%d %d %d off\n", got[0] - host[0], got[1] - host[1], got[2] - host[2]);
  }
program: {stdout: 0 0 0 off}
