# SPDX-License-Identifier: GPL-2.0
# The lab for hosts that do not run Debian; docs/install.md shows how to use it.
FROM --platform=linux/amd64 debian:12
RUN apt-get update && apt-get install -y --no-install-recommends make
COPY . /opt/pmuscope
RUN make -C /opt/pmuscope -j"$(nproc)" all install && make -C /opt/pmuscope clean
WORKDIR /work
