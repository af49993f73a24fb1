# The contract of cuegate's function image. The function needs nothing of the cluster, and reads
# its certificates' folder from a flag or from the variable that Crossplane sets.
requires:
  containers:
    - args:
        accepted:
          - --address
          - --cache-dir
          - --debug
          - -d
          - --drain-timeout
          - --embedded-dir
          - --help
          - -h
          - --insecure
          - --max-cache-size
          - --max-memory
          - --max-recv-message-size
          - --max-send-message-size
          - --memory-limit
          - --metrics-address
          - --network
          - --registry-timeout
          - --render-timeout
          - --resolve-interval
          - --serve-pinned
          - --tls-certs-dir
          - --version
          - -v
          - --workers
