#version 450
// This query is the one instruction of its extension that SPIR-V 1.6 did not take over.
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) out float color;
void main() { if (gl_FragCoord.x > 1) demote; color = float(helperInvocationEXT()); }
