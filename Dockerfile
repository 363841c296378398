# The default target serves; `--target train` adds TensorFlow and XGBoost.
FROM python:3.14-slim AS base
ENV PATH="/opt/fibrecast/bin:$PATH"

FROM base AS build
ENV UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/fibrecast
WORKDIR /opt/source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && python -m venv --without-pip /opt/fibrecast \
    && uv pip install --constraints constraints.txt .

FROM build AS build-train
RUN uv pip install --constraints constraints.txt ".[train]"

FROM base AS runtime
# Only /tmp need be writable. A new volume takes its owner from the directory that it is mounted on.
ENV HOME=/tmp PYTHONUNBUFFERED=1
RUN install -d -o 10001 -g 10001 /var/lib/fibrecast
WORKDIR /var/lib/fibrecast
USER 10001:10001

FROM runtime AS train
COPY --from=build-train /opt/fibrecast /opt/fibrecast
ENV FIBRECAST_STORE=/var/lib/fibrecast
ENTRYPOINT ["fibrecast", "train"]
CMD ["sfrc"]

FROM runtime AS serve
COPY --from=build /opt/fibrecast /opt/fibrecast
# The service cannot tell whether its port is published on loopback only, so it always checks the
# Host header, against DNS rebinding.
ENV FIBRECAST_HOST=0.0.0.0 FIBRECAST_PORT=8000 FIBRECAST_ALLOWED_HOSTS=localhost
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client, os, sys; \
connection = http.client.HTTPConnection('127.0.0.1', int(os.environ['FIBRECAST_PORT'])); \
connection.request('GET', '/health/ready'); sys.exit(connection.getresponse().status != 200)"]
ENTRYPOINT ["fibrecast"]
CMD ["serve"]
