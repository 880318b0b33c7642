# The sandbox image: one container of it runs one trial, with no network.
FROM debian:trixie-slim AS tools
RUN apt-get update \
 && apt-get install -y --no-install-recommends git python3 python-is-python3 python3-pytest \
 && rm -rf /var/lib/apt/lists/*
