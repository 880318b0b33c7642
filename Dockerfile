# The sandbox image: one container of it runs one trial, with no network.
FROM debian:trixie-slim AS tools
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      git jq make nodejs npm python-is-python3 python3 python3-pytest unzip zip \
 && rm -rf /var/lib/apt/lists/*

# Claude Code, from its maker's wheel. pyproject.toml pins the same version.
FROM tools AS download
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
RUN echo claude-agent-sdk==0.2.205 \
      --hash=sha256:54c62ab2fca0ba1ecb5c6b90949e2bd67a0de24390534252a5170a984974ffa8 \
      --hash=sha256:6dd393ba1486fdaf1570f74bff1e582f03502d6466f4503899c8249633f7dbb6 \
      --hash=sha256:93705641da3be6169cd3320677a9fede05d81e3ca188e613d7d6de4c4b46ba8c \
      --hash=sha256:c6e9fb6d6eac3a9b5486aac2e7f34ee13807b5022f869f77199752b62e2f1ade \
      --hash=sha256:d444f2eb02c3af346aed5b34b4631778f4dca2527e5d670125b43efc876391da \
      --hash=sha256:fb5b4c846c4eed689276bf4971dacd98370640384d4079b747a36ddb6c471bc1 \
      > /requirements.txt \
 && pip install --no-cache-dir --no-deps --require-hashes --target /sdk -r /requirements.txt

FROM tools
COPY --from=download /sdk/claude_agent_sdk/_bundled/claude /usr/local/bin/claude
RUN useradd --uid 1000 --create-home agent
USER agent
