# A deployment on one Docker host. docs/operating.md has the steps.
x-grader: &grader
  image: mutation-grader
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges"]
  networks: [default, database]
  stop_grace_period: 60s
  depends_on:
    database: { condition: service_healthy }

services:
  database:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    environment:
      POSTGRES_USER: grader
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one of letters and digits}
    volumes: ["data:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=grader"]
      interval: 2s
      retries: 30

  web:
    <<: *grader
    build:
      context: ..
      dockerfile: docker/service.Dockerfile
      args:
        BASE: ${GRADER_BASE:-python:3.11-slim}
    environment:
      GRADER_DATABASE_URL: &url postgresql://grader:${POSTGRES_PASSWORD}@database/grader
      GRADER_TIMEZONE: &zone ${GRADER_TIMEZONE:-UTC}
      GRADER_COURSE: /course
      GRADER_WORKERS: "0"
      GRADER_PUBLIC_URL: ${GRADER_PUBLIC_URL:-}
      # The port is published on loopback alone. A proxy on this host comes from `front`'s gateway.
      GRADER_TRUSTED_PROXIES: ${GRADER_SUBNET:-192.168.255.240/28},${GRADER_TRUSTED_PROXIES:-}
      GRADER_PASSWORDS: ${GRADER_PASSWORDS:-}
      GRADER_OIDC_ISSUER: ${GRADER_OIDC_ISSUER:-}
      GRADER_OIDC_CLIENT_ID: ${GRADER_OIDC_CLIENT_ID:-}
      GRADER_OIDC_CLIENT_SECRET: ${GRADER_OIDC_CLIENT_SECRET:-}
      GRADER_OIDC_DOMAINS: ${GRADER_OIDC_DOMAINS:-}
      GRADER_OIDC_NAME: ${GRADER_OIDC_NAME:-}
      GRADER_SMTP_HOST: ${GRADER_SMTP_HOST:-}
      GRADER_SMTP_PORT: ${GRADER_SMTP_PORT:-}
      GRADER_SMTP_SECURITY: ${GRADER_SMTP_SECURITY:-}
      GRADER_SMTP_USER: ${GRADER_SMTP_USER:-}
      GRADER_SMTP_PASSWORD: ${GRADER_SMTP_PASSWORD:-}
      GRADER_MAIL_FROM: ${GRADER_MAIL_FROM:-}
    networks: [front, database]
    volumes:
      - ${GRADER_COURSE:-..}/reference:/course/reference:ro
      - ${GRADER_COURSE:-..}/mutants:/course/mutants:ro
    ports: ["127.0.0.1:${GRADER_PORT:-8000}:8000"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  # Only workers reach the Docker engine. Graded code runs beside them, in containers of its own.
  worker:
    <<: *grader
    command: ["grader", "worker"]
    user: "0:0"
    environment:
      GRADER_DATABASE_URL: *url
      GRADER_TIMEZONE: *zone
      GRADER_RUNTIME: docker
      GRADER_WORKERS: ${GRADER_WORKERS:-2}
    volumes: ["/var/run/docker.sock:/var/run/docker.sock", "cache:/var/cache/mutation-grader"]

networks:
  database: { internal: true }
  front:
    ipam:
      config:
        - subnet: ${GRADER_SUBNET:-192.168.255.240/28}

volumes:
  data: {}
  cache: {}
