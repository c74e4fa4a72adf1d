# BENCH passes arguments on: make bench BENCH='large --scale 0.1'
bench: $(VENV)/.installed $(VENV)/.extra-bench build/node/.built
	$(BIN)/python bench/run.py $(BENCH)
