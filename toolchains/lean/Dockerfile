ARG BASE
FROM ${BASE}

ENV PATH=/opt/lean/bin:$PATH

# Debian has no Lean 4, so it comes from conda-forge. Neither pip nor rattler reads apt's setting
# for the builder's certificates.
COPY install.py /tmp/
RUN install-packages ca-certificates python3-venv \
 && cat /etc/ssl/certs/ca-certificates.crt /usr/local/share/builder-certificates.pem > /tmp/trusted \
 && export SSL_CERT_FILE=/tmp/trusted PIP_CERT=/tmp/trusted XDG_CACHE_HOME=/tmp/cache \
 && python3 -m venv /tmp/installer \
 && /tmp/installer/bin/pip install --quiet py-rattler==0.30.0 \
 && /tmp/installer/bin/python /tmp/install.py 'lean4 ==4.33.0' /opt/lean \
 && find /tmp -mindepth 1 -delete
