//go:build !purego

#include "constants_amd64.h"
#include "go_asm.h"
#include "textflag.h"

// DI walks the first gate of a row, and DX is the distance to the next gate.
#define IN     (DI)
#define FORGET (DI)(DX*1)
#define VALUE  (DI)(DX*2)
#define OUT    (DI)(R13*1)

#define BEFORE   (SI)(AX*1)
#define SQUASHED (R9)(AX*1)
#define CELL     (R10)(AX*1)
#define HIDDEN   (R11)(AX*1)

#define BEGIN \
	MOVQ block_gates(BX), DI;        \
	MOVQ block_cellBefore(BX), SI;   \
	MOVQ block_squashed(BX), R9;     \
	MOVQ block_cell(BX), R10;        \
	MOVQ block_hidden(BX), R11;      \
	MOVQ block_width(BX), DX;        \
	MOVQ block_cellBefore+8(BX), CX; \
	SHLQ $2, DX;                     \
	SHLQ $2, CX;                     \
	LEAQ (DX)(DX*2), R13;            \
	MOVQ DX, R12;                    \
	XORQ AX, AX

// NEXT moves on by one vector. R12 is where the row ends.
#define NEXT(loop) \
	ADDQ $32, DI; \
	ADDQ $32, AX; \
	CMPQ AX, R12; \
	JLT  loop;    \
	ADDQ R13, DI; \
	ADDQ DX, R12; \
	CMPQ AX, CX;  \
	JLT  loop

#define TANH(x) \
	VMINPS      MOST, x, x;   \
	VMAXPS      LEAST, x, x;  \
	VMULPS      x, x, Y8;     \
	VADDPS      P5, Y8, Y9;   \
	VFMADD213PS P3, Y8, Y9;   \
	VFMADD213PS PQ0, Y8, Y9;  \
	VMULPS      Y9, x, x;     \
	VMOVUPS     Q6, Y10;      \
	VFMADD213PS Q4, Y8, Y10;  \
	VFMADD213PS Q2, Y8, Y10;  \
	VFMADD213PS PQ0, Y8, Y10; \
	VDIVPS      Y10, x, x

#define SIGMOID(gate, x) \
	VMULPS      gate, Y7, x; \
	TANH(x);                 \
	VFMADD213PS Y7, Y7, x;   \
	VMOVUPS     x, gate

// func forwardAVX(b *block, constants *vectorConstants)
TEXT ·forwardAVX(SB), NOSPLIT, $0-16
	MOVQ    b+0(FP), BX
	MOVQ    constants+8(FP), R8
	BEGIN
	VMOVUPS HALF, Y7

loop:
	SIGMOID(IN, Y0)
	SIGMOID(FORGET, Y1)
	SIGMOID(OUT, Y3)
	VMOVUPS     VALUE, Y2
	TANH(Y2)
	VMOVUPS     Y2, VALUE
	VMULPS      Y0, Y2, Y2
	VFMADD231PS BEFORE, Y1, Y2
	VMOVUPS     Y2, CELL
	TANH(Y2)
	VMOVUPS     Y2, SQUASHED
	VMULPS      Y2, Y3, Y3
	VMOVUPS     Y3, HIDDEN
	NEXT(loop)
	VZEROUPPER
	RET

// SLOPE stores gradient times the slope of the sigmoid whose value is x.
#define SLOPE(x, gradient, gate) \
	VFNMADD231PS x, x, x;        \
	VMULPS       gradient, x, x; \
	VMOVUPS      x, gate

// func backwardAVX(b *block, constants *vectorConstants)
TEXT ·backwardAVX(SB), NOSPLIT, $0-16
	MOVQ b+0(FP), BX
	MOVQ constants+8(FP), R8
	BEGIN

loop:
	VMOVUPS      IN, Y0
	VMOVUPS      FORGET, Y1
	VMOVUPS      VALUE, Y2
	VMOVUPS      OUT, Y3
	VMOVUPS      SQUASHED, Y4
	VMULPS       HIDDEN, Y4, Y5 // the output gate's gradient
	VMULPS       HIDDEN, Y3, Y6
	VFNMADD213PS ONE, Y4, Y4
	VFMADD213PS  CELL, Y4, Y6   // the cell's gradient
	VMULPS       Y1, Y6, Y7
	VMOVUPS      Y7, CELL
	SLOPE(Y3, Y5, OUT)
	VMULPS       BEFORE, Y6, Y7
	SLOPE(Y1, Y7, FORGET)
	VMULPS       Y2, Y6, Y7
	VMULPS       Y0, Y6, Y6
	SLOPE(Y0, Y7, IN)
	VFNMADD213PS ONE, Y2, Y2
	VMULPS       Y6, Y2, Y2
	VMOVUPS      Y2, VALUE
	NEXT(loop)
	VZEROUPPER
	RET
