ARG BASE
FROM ${BASE}

# Each run makes its own cluster, so the package need not. python3 is for the generated runner.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
 && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.d/none.conf \
 && install-packages postgresql-17 python3
ENV PATH=/usr/lib/postgresql/17/bin:$PATH
