self-hosted-runner:
  labels: [gpu, gpu-node-*, history]
