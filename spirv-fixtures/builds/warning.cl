// One warning under -Wall.
kernel void k(global int*o){int unused; o[0]=1;}
