# `make JOB` is `python make.py JOB`.
PYTHON ?= python3
JOBS := $(or $(MAKECMDGOALS),quickstart)

.PHONY: $(JOBS)
$(JOBS):
	@$(PYTHON) make.py $@
