self-hosted-runner:
  labels: [gpu-node-*, history]
