"""What keys do. `bindings` lists every action, and each is given the `Controller`."""
