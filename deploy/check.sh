#!/usr/bin/env bash
# Checks what can be checked with no container engine. Needs openssl, shellcheck, docker-compose and kubectl.
set -euo pipefail
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cd "$(dirname "$0")"
shellcheck ./*.sh slurm/*
tar --exclude=./secrets -cf - . | tar -xf - -C "$copy"
"$copy/secrets.sh" example.org 192.0.2.1 > /dev/null
openssl verify -CAfile "$copy/secrets/ca.pem" -purpose sslclient -verify_hostname nats-1.nats "$copy/secrets/nats.pem"
openssl verify -CAfile "$copy/secrets/ca.pem" -purpose sslserver -verify_hostname example.org "$copy/secrets/gateway.pem"
docker-compose --file "$copy/compose.yaml" config --quiet
kubectl kustomize "$copy" > /dev/null
