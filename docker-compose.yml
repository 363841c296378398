# docs/deployment.md says how to scale, train and monitor.
name: fibrecast

x-hardened: &hardened
  read_only: true
  tmpfs: ["/tmp:size=512m,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  logging: {driver: local}  # Unlike the default driver, it rotates its files.

x-store-initialised: &store-initialised
  models: {condition: service_completed_successfully}

services:
  proxy:
    <<: *hardened
    image: nginx:1.30-alpine
    user: "101:101"
    ports: ["${FIBRECAST_HOST:-127.0.0.1}:${FIBRECAST_PORT:-8000}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    networks: [default, replicas]
    depends_on:
      api: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/health/ready"]
      interval: 10s
    restart: unless-stopped
    stop_grace_period: 30s

  api:
    <<: *hardened
    build: {context: ., target: serve}
    environment:
      FIBRECAST_STORE: /var/lib/fibrecast
      FIBRECAST_ALLOWED_HOSTS: ${FIBRECAST_ALLOWED_HOSTS:-localhost}
      # Each of these is passed on if the shell or a .env file sets it.
      FIBRECAST_ACCESS_LOG:
      FIBRECAST_API_KEY:
      FIBRECAST_DRAIN_SECONDS:
      FIBRECAST_FAST_PATH:
      FIBRECAST_LINGER_SECONDS:
      FIBRECAST_MAX_BATCH_ITEMS:
      FIBRECAST_MAX_BODY_BYTES:
      FIBRECAST_MAX_FILE_ROWS:
      FIBRECAST_METRICS_PORT:
      FIBRECAST_POLL_SECONDS:
      FIBRECAST_UPLOAD_SECONDS:
      FIBRECAST_WORKERS:
    volumes: ["store:/var/lib/fibrecast:ro"]
    networks: [replicas]
    depends_on: *store-initialised
    restart: unless-stopped
    stop_grace_period: 30s

  # Copies the bundled models into the store, and leaves a current version as it is.
  models:
    <<: *hardened
    build: {context: ., target: serve}
    entrypoint: [fibrecast, models]
    command: [init]
    environment:
      FIBRECAST_STORE: /var/lib/fibrecast
    volumes: ["store:/var/lib/fibrecast"]
    network_mode: none
    healthcheck: {disable: true}

  train:
    <<: *hardened
    profiles: [train]
    build: {context: ., target: train}
    volumes: ["store:/var/lib/fibrecast"]
    network_mode: none
    depends_on: *store-initialised

networks:
  replicas: {internal: true}

volumes:
  store:
