#version 450
// The instructions of SPV_KHR_shader_ballot never became part of the core.
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_gpu_shader_int64 : require
layout(binding=0) buffer B { uint v[]; };
void main() { v[0] = readFirstInvocationARB(v[1]); }
