# A GitLab job that fails when the machine is too noisy for the benchmark. It needs a shell runner
# on the tuned machine, with corenoise installed and sudo for the runner's user. Copy noise-gate
# and budget.json from this folder into ci/.
noise:
  tags: [low-latency]
  resource_group: low-latency # two jobs at once would be each other's noise
  script:
    - sudo ci/noise-gate ci/budget.json noise --cpus 2-5 -- taskset -c 2-5 ./benchmark
  after_script:
    - sudo chown -R "$(id -u)" noise
  artifacts:
    when: always
    paths: [noise/]
    reports:
      junit: noise/junit.xml
