# BENCH passes arguments on: make bench BENCH='features --rows 100000 --seed 1'
bench: $(VENV)/.installed $(VENV)/.extra-bench build/node/.built
	$(BIN)/python bench/run.py $(BENCH)
