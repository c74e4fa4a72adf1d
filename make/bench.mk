# BENCH passes arguments on: make bench BENCH='sync features --runs 5'
bench: $(VENV)/.installed $(VENV)/.extra-bench build/node/.built
	@$(BIN)/python bench/run.py $(BENCH)
