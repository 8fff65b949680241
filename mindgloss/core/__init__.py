"""What every task shares: files, tables, devices, training, ridge and ranks."""
