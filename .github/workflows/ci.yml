name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container: python:3.14-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      FIBRECAST_BASE_URL: http://127.0.0.1:8000
    steps:
      - uses: actions/checkout@v5
      - uses: hadolint/hadolint-action@v3.1.0
        with:
          failure-threshold: error
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: pip install --constraint constraints.txt httpx pytest
      - name: Build the image and start two replicas
        run: docker compose up --build --wait --scale api=2
      - run: pytest --noconftest tests/smoke
      - name: Train into the shared store
        run: |
          docker compose run --rm train frp --quick --promote
          docker compose run --rm models verify
      - run: pytest --noconftest tests/smoke
      - if: failure()
        run: docker compose logs
