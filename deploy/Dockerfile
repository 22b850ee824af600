# One image for the gateway and every service. From the repository's root:
#   docker build --file deploy/Dockerfile --tag groundwork .
FROM node:26-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack

FROM node:26-trixie-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    bubblewrap ca-certificates git openssh-client python3 python3-pip python3-pytest tini \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner=1000 --group=1000 /data
COPY --from=registry.k8s.io/kubectl:v1.34.1 /bin/kubectl /usr/local/bin/kubectl
RUN --mount=from=build,source=/source,target=/source \
  npm install --global --ignore-scripts --no-audit --no-fund --cache /tmp/npm /source/*.tgz && rm -rf /tmp/npm

# Only /data and /tmp are written to.
ENV HOME=/data GROUNDWORK_HOME=/data/state
USER 1000:1000
EXPOSE 8080
# Node does not reap the orphaned processes of a sandbox or an upstream server, so tini is PID 1.
# Compose and the chart replace the CLI with one app, dist/<app>.cjs in the installed package.
ENTRYPOINT ["tini", "--", "groundwork"]
CMD ["serve", "--host", "0.0.0.0"]
