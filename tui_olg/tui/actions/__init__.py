"""What keys do. `table` lists every action, and each is given the `Controller`."""
