# A one-machine trial: Elasticsearch, Kibana and malrisk. Run ./new-secrets first.
# Security is on. There is no TLS, so every port is on loopback.
name: malrisk

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-malrisk: &malrisk
  <<: *confined
  build: {context: ../.., dockerfile: configs/docker/Dockerfile}
  read_only: true

services:
  elasticsearch:
    <<: *confined
    image: &elasticsearch docker.elastic.co/elasticsearch/elasticsearch:${STACK_VERSION:-8.19.7}
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?run ./new-secrets}
    mem_limit: 3g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["data:/usr/share/elasticsearch/data"]
    healthcheck:
      test: curl --silent --fail --user "elastic:$$ELASTIC_PASSWORD" 'localhost:9200/_cluster/health?wait_for_status=yellow&timeout=3s'
      interval: 5s
      retries: 60
    restart: unless-stopped

  accounts:
    <<: *confined
    image: *elasticsearch
    entrypoint: [bash, /accounts]
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?run ./new-secrets}
      KIBANA_PASSWORD: ${KIBANA_PASSWORD:?run ./new-secrets}
      CONNECTOR_PASSWORD: ${CONNECTOR_PASSWORD:?run ./new-secrets}
    volumes: ["./accounts:/accounts:ro", "./role.json:/role.json:ro"]
    depends_on:
      elasticsearch: {condition: service_healthy}

  kibana:
    <<: *confined
    image: docker.elastic.co/kibana/kibana:${STACK_VERSION:-8.19.7}
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: ${KIBANA_PASSWORD:?run ./new-secrets}
      # No rule can be saved without it.
      XPACK_ENCRYPTEDSAVEDOBJECTS_ENCRYPTIONKEY: ${ENCRYPTION_KEY:?run ./new-secrets}
    ports: ["127.0.0.1:5601:5601"]
    healthcheck:
      test: curl --silent --fail --output /dev/null localhost:5601/api/status
      interval: 5s
      retries: 60
    depends_on:
      accounts: {condition: service_completed_successfully}
    restart: unless-stopped

  setup:
    <<: *malrisk
    command: [setup]
    environment:
      MALRISK_ELASTICSEARCH_URL: http://elasticsearch:9200
      MALRISK_ELASTICSEARCH_USERNAME: elastic
      MALRISK_ELASTICSEARCH_PASSWORD: ${ELASTIC_PASSWORD:?run ./new-secrets}
      MALRISK_KIBANA_URL: http://kibana:5601
    depends_on:
      kibana: {condition: service_healthy}

  malrisk:
    <<: *malrisk
    environment:
      MALRISK_ELASTICSEARCH_URL: http://elasticsearch:9200
      MALRISK_ELASTICSEARCH_USERNAME: malrisk
      MALRISK_ELASTICSEARCH_PASSWORD: ${CONNECTOR_PASSWORD:?run ./new-secrets}
      MALRISK_HTTP_LISTEN: 0.0.0.0:9464
    ports: ["127.0.0.1:9464:9464"]
    depends_on:
      setup: {condition: service_completed_successfully}
    restart: unless-stopped

volumes:
  data:
