"""What runs beside a worker, on its machine. It is sent there as source and imports nothing of kcopilot."""
