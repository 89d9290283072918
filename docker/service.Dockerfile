# `grader serve` and `grader worker`. Build it from the repository's root, as compose.yml does.
ARG BASE=python:3.11-slim
FROM ${BASE}

# Debian 13 has Docker's client by itself. Before that it comes with the engine.
RUN apt-get update -qq \
    && client=$(apt-cache show docker-cli >/dev/null 2>&1 && echo docker-cli || echo docker.io) \
    && venv=$(python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv) \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $client $venv \
    && rm -rf /var/lib/apt/lists

COPY pyproject.toml requirements.lock README.md /src/
COPY grader /src/grader
COPY reference /src/reference
COPY mutants /src/mutants
COPY docker /src/docker
RUN python3 -m venv /opt/grader \
    && /opt/grader/bin/pip install --quiet --no-cache-dir --constraint /src/requirements.lock /src

ENV PATH=/opt/grader/bin:$PATH HOME=/tmp
USER 65534:65534
CMD ["grader", "serve", "--host", "0.0.0.0"]
