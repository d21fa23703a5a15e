# docs/deploy.md says how to make .env and data/. Every port is open on loopback only.

x-environment: &environment
  WEBIE_DB: mysql://webie:${MYSQL_PASSWORD:?set it in .env as docs/deploy.md shows}@mysql/webie
  WEBIE_TIMEZONE: ${WEBIE_TIMEZONE:-Asia/Shanghai}
  WEBIE_ARCHIVE: ${WEBIE_ARCHIVE:-}
  WEBIE_SECRET_KEY: ${WEBIE_SECRET_KEY:-}

x-webie: &webie
  build: .
  user: ${WEBIE_USER:-1000:1000}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *environment
  volumes:
    - ./data:/data
  depends_on:
    mysql:
      condition: service_healthy
  logging: &logging
    driver: json-file
    options:
      max-size: 20m
      max-file: "5"

services:
  mysql:
    image: mysql:8.4
    restart: unless-stopped
    stop_grace_period: 2m
    command:
      - --character-set-server=utf8mb4
      - --collation-server=utf8mb4_bin
      - --innodb-buffer-pool-size=${MYSQL_BUFFER_POOL:-1G}
      - --innodb-redo-log-capacity=1G
      - --skip-log-bin
    environment:
      MYSQL_DATABASE: webie
      MYSQL_USER: webie
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in .env as docs/deploy.md shows}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on its socket only.
      test: [CMD-SHELL, 'MYSQL_PWD="$$MYSQL_PASSWORD" mysql -h 127.0.0.1 -u webie -e "SELECT 1" webie']
      interval: 5s
      timeout: 5s
      retries: 60
    ports:
      - 127.0.0.1:${MYSQL_PORT:-3306}:3306
    volumes:
      - mysql:/var/lib/mysql
    logging: *logging

  # Any one command: docker compose run --rm crawler crawl URL
  crawler:
    <<: *webie
    profiles: [tools]
    restart: "no"
    command: crawl sites.txt

  # The dashboard, the watcher and the analysis. With WEBIE_CLUSTER set, it leaves the visits to the workers.
  serve:
    <<: *webie
    command: serve --host 0.0.0.0 --port 8000 --watch --workers ${WEBIE_WORKERS:-1} ${WEBIE_WATCH_OPTIONS:-}
    environment:
      <<: *environment
      WEBIE_TOKEN: ${WEBIE_TOKEN:?set it in .env as docs/deploy.md shows}
      WEBIE_READ_TOKEN: ${WEBIE_READ_TOKEN:-}
      WEBIE_BROKER: ${WEBIE_CLUSTER:+redis://:${REDIS_PASSWORD}@redis/0}
    ports:
      - 127.0.0.1:${WEBIE_PORT:-8000}:8000

  worker:
    <<: *webie
    profiles: [cluster]
    command: worker
    environment:
      <<: *environment
      WEBIE_BROKER: redis://:${REDIS_PASSWORD:?set it in .env as docs/deploy.md shows}@redis/0
    depends_on:
      mysql:
        condition: service_healthy
      redis:
        condition: service_healthy

  redis:
    image: redis:7.4-alpine
    profiles: [cluster]
    restart: unless-stopped
    # Nothing on disk: a lost job costs nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env as docs/deploy.md shows}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 5s
      retries: 12
    ports:
      - 127.0.0.1:${REDIS_PORT:-6379}:6379
    logging: *logging

volumes:
  mysql:
