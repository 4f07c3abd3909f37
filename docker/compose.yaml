# facetrack on Valkey and PostgreSQL, behind HTTPS. docs/operations.md tells how to start it.
name: facetrack

x-environment: &environment
  FACETRACK_URL: https://${FACETRACK_HOST:?the name or IP address that browsers use}
  FACETRACK_ENGINE: ${FACETRACK_ENGINE:-auto}
  FACETRACK_SIGHTING_DAYS: ${FACETRACK_SIGHTING_DAYS:-}
  FACETRACK_UNKNOWN_SIGHTING_HOURS: ${FACETRACK_UNKNOWN_SIGHTING_HOURS:-}
  DATABASE_URL: postgres://facetrack:${POSTGRES_PASSWORD:?a random one}@postgres:5432/facetrack
  REDIS_URL: redis://:${VALKEY_PASSWORD:?a random one}@valkey:6379/0

x-facetrack: &facetrack
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  environment: *environment
  volumes: [data:/data]
  # The web tier downloads the models, and so settles which engine `auto` means.
  depends_on:
    web: { condition: service_healthy }
  healthcheck:
    test: [CMD, facetrack, health]
    interval: 30s
    timeout: 15s

services:
  web:
    <<: *facetrack
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      FORWARDED_ALLOW_IPS: "*" # The port is not published, so requests come from the proxy.
    depends_on:
      postgres: { condition: service_healthy }
      valkey: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 10s
      start_period: 2m

  tracker:
    <<: *facetrack
    command: [tracker]
    deploy:
      replicas: ${TRACKERS:-2}

  tracker-gpu:
    <<: *facetrack
    profiles: [gpu]
    build: { context: .., dockerfile: docker/Dockerfile, args: { DEVICE: cuda } }
    command: [tracker]
    environment:
      <<: *environment
      FACETRACK_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  worker:
    <<: *facetrack
    command: [worker, --queue, default]

  video-worker:
    <<: *facetrack
    command: [worker, --queue, videos]
    deploy:
      replicas: ${VIDEO_WORKERS:-1}

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # Camera frames pass through it, so it never writes to disk.
    command: [valkey-server, --save, "", --requirepass, "${VALKEY_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 5s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: facetrack
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, facetrack]
      interval: 5s

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      FACETRACK_HOST: ${FACETRACK_HOST}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 30s

volumes:
  data:
  postgres:
  certificates:
