# Build from the repository's root:
#   docker build -f services/Dockerfile --target service -t polaudit:0.2.0 .
#   docker build -f services/Dockerfile --target browser -t polaudit:0.2.0-browser .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/polaudit/bin:$PATH
WORKDIR /src
# The libraries get a layer of their own, so that a change to the code installs none again.
COPY pyproject.toml constraints.txt ./
RUN python -m venv /opt/polaudit \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" >libraries.txt \
    && pip install --constraint constraints.txt --requirement libraries.txt
COPY README.md LICENSE ./
COPY services/polaudit services/polaudit
RUN pip install --no-deps .

# api, prompt-dispatcher, news-labeler and stats.
FROM ${BASE} AS service
# tini passes signals on, and reaps what Chromium and the analysis leave behind.
# Debian drops superseded packages, so pinning them would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 polaudit \
    && useradd --uid 10001 --gid 10001 --home-dir /tmp --no-create-home polaudit \
    && mkdir /data
COPY --from=build /opt/polaudit /opt/polaudit
# Everything that a service or Chromium writes goes under /tmp, so the root can be read-only.
ENV PATH=/opt/polaudit/bin:$PATH \
    HOME=/tmp \
    POLAUDIT_DATA=/data \
    POLAUDIT_HOST=0.0.0.0
USER 10001:10001
WORKDIR /tmp
EXPOSE 8080
ENTRYPOINT ["tini", "--", "polaudit"]
CMD ["--help"]

# site-submitter.
FROM service AS browser
USER 0
# Playwright's driver is linked against libatomic, which a slim image lacks.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium libatomic1 \
    && rm -rf /var/lib/apt/lists/*
ENV POLAUDIT_CHROMIUM=/usr/bin/chromium
USER 10001:10001
