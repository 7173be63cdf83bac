# A developer's machine: every toolkit that is installed, on whatever GPUs there are, else on the CPU.
cases: [../cases]
toolkits: auto
archs: [native]
devices: auto
database: ../warpcheck.db
