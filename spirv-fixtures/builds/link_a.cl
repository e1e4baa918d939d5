// Both this and link_b.cl have a variable for the global id.
uint f(uint x) { return x + get_global_id(0); }
