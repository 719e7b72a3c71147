//go:build !purego

#include "constants_amd64.h"
#include "go_asm.h"
#include "textflag.h"

// DX is the distance from a gate to the next, and R13 three times that.
#define LOAD(from, i, f, v, o) \
	VMOVUPS (from), i;       \
	VMOVUPS (from)(DX*1), f; \
	VMOVUPS (from)(DX*2), v; \
	VMOVUPS (from)(R13*1), o

#define MULTIPLY(address, i, f, v, o) \
	VBROADCASTSS address, Z28; \
	VFMADD231PS  Z24, Z28, i;  \
	VFMADD231PS  Z25, Z28, f;  \
	VFMADD231PS  Z26, Z28, v;  \
	VFMADD231PS  Z27, Z28, o

// PRODUCT adds six rows of CX values at AX, times the weights at SI, to the gates.
#define PRODUCT(loop) \
	LEAQ (CX)(CX*2), R9;                      \
	LEAQ (AX)(R9*4), R9;                      \
	MOVQ CX, R10;                             \
loop:                                         \
	LOAD(SI, Z24, Z25, Z26, Z27);             \
	MULTIPLY((AX), Z0, Z1, Z2, Z3);           \
	MULTIPLY((AX)(R10*4), Z4, Z5, Z6, Z7);    \
	MULTIPLY((AX)(R10*8), Z8, Z9, Z10, Z11);  \
	MULTIPLY((R9), Z12, Z13, Z14, Z15);       \
	MULTIPLY((R9)(R10*4), Z16, Z17, Z18, Z19); \
	MULTIPLY((R9)(R10*8), Z20, Z21, Z22, Z23); \
	ADDQ $4, AX;                              \
	ADDQ $4, R9;                              \
	LEAQ (SI)(DX*4), SI;                      \
	DECQ CX;                                  \
	JNZ  loop

#define TANH(x) \
	VMINPS.BCST      MOST, x, x;    \
	VMAXPS.BCST      LEAST, x, x;   \
	VMULPS           x, x, Z24;     \
	VADDPS.BCST      P5, Z24, Z25;  \
	VFMADD213PS.BCST P3, Z24, Z25;  \
	VFMADD213PS      Z30, Z24, Z25; \
	VMULPS           Z25, x, x;     \
	VBROADCASTSS     Q6, Z26;       \
	VFMADD213PS.BCST Q4, Z24, Z26;  \
	VFMADD213PS.BCST Q2, Z24, Z26;  \
	VFMADD213PS      Z30, Z24, Z26; \
	VDIVPS           Z26, x, x

#define SIGMOID(x) \
	VMULPS      Z31, x, x; \
	TANH(x);               \
	VFMADD213PS Z31, Z31, x

// GATES stores a row's gates and cell, and leaves the cell in v.
#define GATES(i, f, v, o) \
	SIGMOID(i);                \
	SIGMOID(f);                \
	TANH(v);                   \
	SIGMOID(o);                \
	VMOVUPS     i, (DI);       \
	VMOVUPS     f, (DI)(DX*1); \
	VMOVUPS     v, (DI)(DX*2); \
	VMOVUPS     o, (DI)(R13*1); \
	VMULPS      i, v, v;       \
	VFMADD231PS (SI), f, v;    \
	VMOVUPS     v, (AX);       \
	LEAQ        (DI)(DX*4), DI; \
	ADDQ        DX, SI;        \
	ADDQ        DX, AX

// OUTPUT comes after all rows' GATES, so that it need not wait for its own.
#define OUTPUT(cell, o) \
	TANH(cell);         \
	VMOVUPS cell, (SI); \
	VMULPS  cell, o, o; \
	VMOVUPS o, (AX);    \
	ADDQ    DX, SI;     \
	ADDQ    DX, AX

// func tileAVX512(t *tile, constants *vectorConstants)
TEXT ·tileAVX512(SB), NOSPLIT, $0-16
	MOVQ t+0(FP), BX
	MOVQ constants+8(FP), R8
	MOVQ tile_width(BX), DX
	SHLQ $2, DX
	LEAQ (DX)(DX*2), R13

	MOVQ tile_bias(BX), SI
	LOAD(SI, Z0, Z1, Z2, Z3)
	LOAD(SI, Z4, Z5, Z6, Z7)
	LOAD(SI, Z8, Z9, Z10, Z11)
	LOAD(SI, Z12, Z13, Z14, Z15)
	LOAD(SI, Z16, Z17, Z18, Z19)
	LOAD(SI, Z20, Z21, Z22, Z23)

	MOVQ tile_inputs(BX), AX
	MOVQ tile_inputWeights(BX), SI
	MOVQ tile_inputWidth(BX), CX
	PRODUCT(inputs)
	MOVQ tile_hiddenBefore(BX), AX
	MOVQ tile_recurrentWeights(BX), SI
	MOVQ tile_width(BX), CX
	PRODUCT(recurrent)

	VBROADCASTSS PQ0, Z30
	VBROADCASTSS HALF, Z31
	MOVQ         tile_gates(BX), DI
	MOVQ         tile_cellBefore(BX), SI
	MOVQ         tile_cell(BX), AX
	GATES(Z0, Z1, Z2, Z3)
	GATES(Z4, Z5, Z6, Z7)
	GATES(Z8, Z9, Z10, Z11)
	GATES(Z12, Z13, Z14, Z15)
	GATES(Z16, Z17, Z18, Z19)
	GATES(Z20, Z21, Z22, Z23)

	MOVQ tile_squashed(BX), SI
	MOVQ tile_hidden(BX), AX
	OUTPUT(Z2, Z3)
	OUTPUT(Z6, Z7)
	OUTPUT(Z10, Z11)
	OUTPUT(Z14, Z15)
	OUTPUT(Z18, Z19)
	OUTPUT(Z22, Z23)
	VZEROUPPER
	RET
