"""What only the project runs: building the shipped models, validation, benchmarks and the kit."""
