# The container that code is graded in. `grader image` builds it, with the host's versions of
# NumPy, msgspec and pytest in site/. It holds no course and none of the grader's code.
ARG BASE=python:3.11-slim
FROM ${BASE}
ARG PYTHON=python3.11

COPY site /site
# Official images drop the standard library's bytecode, without which each start takes twice as long.
RUN ln -s "$(command -v ${PYTHON})" /usr/local/bin/sandbox-python \
    && sandbox-python -c "import ctypes; ctypes.CDLL('libseccomp.so.2')" \
    && sandbox-python -m compileall -q -j0 -x '/tests?/|lib2to3' /site \
        "$(sandbox-python -c 'import os; print(os.path.dirname(os.__file__))')"

USER 65534:65534
