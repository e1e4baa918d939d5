#version 450
// GLSL's functions of doubles: vectors, scalar operands beside them, and second results.
layout(binding = 0) buffer Data { double d[]; };

void main() {
    dvec2 v = dvec2(d[0], d[1]), up = dvec2(0, d[2]), whole;
    ivec2 exponent;
    dvec2 fraction = frexp(v, exponent);
    d[0] = length(v);
    d[1] = ldexp(fraction, exponent + 1).y;
    d[2] = modf(v + 0.25, whole).x;
    d[3] = whole.y;
    d[4] = mod(-v.x, v.y);
    d[5] = reflect(v, up).y;
    d[6] = refract(-up, up, 0.5lf).y;
    d[7] = normalize(v).x;
    dmat3 m = dmat3(v, 0, up, 0, 1, 1, 2);
    d[8] = determinant(m);
    d[9] = inverse(m)[0].y;
}
