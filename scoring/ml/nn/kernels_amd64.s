//go:build !purego

#include "textflag.h"

// NEXT sets the offset of row n of a, or repeats the previous row's when a has no such row.
#define NEXT(n, previous, offset) \
	LEAQ    (previous)(DX*1), offset; \
	CMPQ    CX, $n;                   \
	CMOVQLE previous, offset

#define MULTIPLY(address, low, high) \
	VBROADCASTSS address, Y14;  \
	VFMADD231PS  Y12, Y14, low; \
	VFMADD231PS  Y13, Y14, high

#define STORE(low, high) \
	VADDPS  (DI), low, low;     \
	VADDPS  32(DI), high, high; \
	VMOVUPS low, (DI);          \
	VMOVUPS high, 32(DI);       \
	LEAQ    (DI)(DX*4), DI

#define ZERO(low, high) \
	VXORPS low, low, low; \
	VXORPS high, high, high

// func tileAVX(c *float32, cStep int, a *float32, aRowStep, aDepthStep, rows int, b *float32, bStep, depth int)
TEXT ·tileAVX(SB), NOSPLIT, $0-72
	MOVQ aRowStep+24(FP), DX
	MOVQ rows+40(FP), CX
	XORQ AX, AX
	NEXT(1, AX, R8)
	NEXT(2, R8, R9)
	NEXT(3, R9, R10)
	NEXT(4, R10, R11)
	NEXT(5, R11, R12)
	MOVQ a+16(FP), AX
	MOVQ aDepthStep+32(FP), SI
	MOVQ b+48(FP), BX
	MOVQ bStep+56(FP), DX
	MOVQ depth+64(FP), CX
	ZERO(Y0, Y1)
	ZERO(Y2, Y3)
	ZERO(Y4, Y5)
	ZERO(Y6, Y7)
	ZERO(Y8, Y9)
	ZERO(Y10, Y11)

loop:
	VMOVUPS (BX), Y12
	VMOVUPS 32(BX), Y13
	MULTIPLY((AX), Y0, Y1)
	MULTIPLY((AX)(R8*4), Y2, Y3)
	MULTIPLY((AX)(R9*4), Y4, Y5)
	MULTIPLY((AX)(R10*4), Y6, Y7)
	MULTIPLY((AX)(R11*4), Y8, Y9)
	MULTIPLY((AX)(R12*4), Y10, Y11)
	LEAQ    (AX)(SI*4), AX
	LEAQ    (BX)(DX*4), BX
	DECQ    CX
	JNZ     loop

	MOVQ c+0(FP), DI
	MOVQ cStep+8(FP), DX
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET

#define ADDSCALED(offset) \
	VMOVUPS     offset(DI), Y1;     \
	VFMADD231PS offset(SI), Y0, Y1; \
	VMOVUPS     Y1, offset(DI)

// func addScaledAVX(y []float32, scale float32, x []float32)
TEXT ·addScaledAVX(SB), NOSPLIT, $0-56
	MOVQ         y_base+0(FP), DI
	MOVQ         x_base+32(FP), SI
	MOVQ         x_len+40(FP), CX
	VBROADCASTSS scale+24(FP), Y0

four:
	CMPQ CX, $32
	JLT  one
	ADDSCALED(0)
	ADDSCALED(32)
	ADDSCALED(64)
	ADDSCALED(96)
	ADDQ $128, DI
	ADDQ $128, SI
	SUBQ $32, CX
	JMP  four

one:
	CMPQ CX, $8
	JLT  scalar
	ADDSCALED(0)
	ADDQ $32, DI
	ADDQ $32, SI
	SUBQ $8, CX
	JMP  one

scalar:
	DECQ        CX
	JLT         done
	VMOVSS      (DI)(CX*4), X1
	VFMADD231SS (SI)(CX*4), X0, X1
	VMOVSS      X1, (DI)(CX*4)
	JMP         scalar

done:
	VZEROUPPER
	RET

// func adamAVX(weights, gradient, mean, square []float32, step *adamStep)
TEXT ·adamAVX(SB), NOSPLIT, $0-104
	MOVQ         weights_base+0(FP), DI
	MOVQ         weights_len+8(FP), CX
	MOVQ         gradient_base+24(FP), SI
	MOVQ         mean_base+48(FP), R8
	MOVQ         square_base+72(FP), R9
	MOVQ         step+96(FP), AX
	VBROADCASTSS (AX), Y8           // meanRate
	VBROADCASTSS 4(AX), Y9          // squareRate
	VBROADCASTSS 8(AX), Y10         // rate
	VBROADCASTSS 12(AX), Y11        // epsilon
	VBROADCASTSS 16(AX), Y12        // floor
	VXORPS       Y13, Y13, Y13
	ANDQ         $-8, CX
	XORQ         AX, AX

loop:
	CMPQ         AX, CX
	JGE          done
	VADDPS       (SI)(AX*4), Y12, Y0
	VMOVUPS      Y13, (SI)(AX*4)
	VMOVUPS      (R8)(AX*4), Y1
	VSUBPS       Y1, Y0, Y3
	VFMADD231PS  Y3, Y8, Y1
	VMOVUPS      Y1, (R8)(AX*4)
	VMOVUPS      (R9)(AX*4), Y2
	VFMSUB213PS  Y2, Y0, Y0
	VFMADD231PS  Y0, Y9, Y2
	VMOVUPS      Y2, (R9)(AX*4)
	VSQRTPS      Y2, Y2
	VADDPS       Y11, Y2, Y2
	VDIVPS       Y2, Y1, Y1
	VMOVUPS      (DI)(AX*4), Y3
	VFNMADD231PS Y1, Y10, Y3
	VMOVUPS      Y3, (DI)(AX*4)
	ADDQ         $8, AX
	JMP          loop

done:
	VZEROUPPER
	RET

// func keepMaxAVX(best []float32, from []int32, row []float32, id int32)
TEXT ·keepMaxAVX(SB), NOSPLIT, $0-76
	MOVQ         best_base+0(FP), DI
	MOVQ         best_len+8(FP), CX
	MOVQ         from_base+24(FP), BX
	MOVQ         row_base+48(FP), SI
	MOVL         id+72(FP), AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4
	ANDQ         $-8, CX
	XORQ         AX, AX

loop:
	CMPQ      AX, CX
	JGE       done
	VMOVUPS   (DI)(AX*4), Y0
	VMOVUPS   (SI)(AX*4), Y1
	VMOVUPS   (BX)(AX*4), Y2
	VCMPPS    $1, Y1, Y0, Y3 // best < row
	VBLENDVPS Y3, Y1, Y0, Y0
	VBLENDVPS Y3, Y4, Y2, Y2
	VMOVUPS   Y0, (DI)(AX*4)
	VMOVUPS   Y2, (BX)(AX*4)
	ADDQ      $8, AX
	JMP       loop

done:
	VZEROUPPER
	RET
