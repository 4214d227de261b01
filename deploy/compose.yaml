# Hospital mode on one host. It needs .env, tls/site.crt and tls/site.key: see docs/hospital.md.
name: viscera

x-environment: &environment
  DATABASE_URL: postgresql://viscera:${DATABASE_PASSWORD:?Set it in .env}@database/viscera
  REDIS_URL: redis://redis

x-viscera: &viscera
  image: viscera
  pull_policy: never
  restart: unless-stopped
  init: true
  env_file: .env
  environment: *environment
  depends_on:
    database: { condition: service_healthy }
  shm_size: 1gb

x-web: &web
  <<: *viscera
  command: [serve, --host, 0.0.0.0, --queues, ""]
  environment:
    <<: *environment
    # Only the proxy can reach their port.
    FORWARDED_ALLOW_IPS: "*"
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
    start_period: 2m

services:
  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["443:443"]
    volumes: [./nginx.conf:/etc/nginx/conf.d/default.conf:ro, ./tls:/etc/nginx/tls:ro]
    depends_on: [web1, web2]

  web1:
    <<: *web
    build: { context: .., dockerfile: deploy/Dockerfile }
    # The DICOM receiver, once it is switched on to listen on 0.0.0.0.
    ports: ["11112:11112"]
    volumes: [files:/files, web1:/data]

  web2:
    <<: *web
    volumes: [files:/files, web2:/data]

  clerk:
    <<: *viscera
    command: [worker, --queues, "import,reading,export,delivery,datasets"]
    volumes: [files:/files, clerk:/data]

  # One for each GPU. A second needs its own name, device and ports.
  compute:
    <<: *viscera
    command: [worker, --queues, "inference,live,assistance,conversion,scoring,training"]
    environment:
      <<: *environment
      VISCERA_WORKER_ADDRESS: compute
      VISCERA_LIVE_PORTS: 50000-50039
    ports: ["50000-50039:50000-50039/udp"]
    volumes: [files:/files, compute:/data]
    # deploy:
    #   resources:
    #     reservations:
    #       devices: [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]

  database:
    image: postgres:17
    restart: unless-stopped
    # Failed statements quote their rows.
    command: [postgres, -c, max_connections=200, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: viscera
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, viscera]
      interval: 3s

  redis:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, ""]

volumes: { database: , files: , web1: , web2: , clerk: , compute: }
