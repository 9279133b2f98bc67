ARG BASE
FROM ${BASE}

# Each run has its own cluster, so the package need make none. python3 is for the generated runner.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
 && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.d/none.conf \
 && install-packages postgresql-17 python3
ENV PATH=/usr/lib/postgresql/17/bin:$PATH

# initdb would cost every run over a second. Unpacking also makes the run's user the owner.
RUN runuser -u postgres -- initdb --pgdata /tmp/postgres --no-sync --auth=trust --username=rulec \
  --encoding=UTF8 --locale=C --wal-segsize=1 \
 && tar --create --file=/opt/cluster.tar --directory=/tmp postgres \
 && rm -r /tmp/postgres
