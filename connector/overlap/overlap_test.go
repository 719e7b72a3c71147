package overlap

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestWhatWasEmittedBeforeAFailureIsConsumedInOrder(t *testing.T) {
	broken := errors.New("broken")
	var got []int
	err := Pipe(t.Context(), func(_ context.Context, emit func(int) error) error {
		return errors.Join(emit(1), emit(2), emit(3), broken)
	}, func(item int) error { got = append(got, item); return nil })
	if !errors.Is(err, broken) || !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFailureToConsumeEndsAnEndlessProducer(t *testing.T) {
	full := errors.New("full")
	consumed, ended := 0, false
	err := Pipe(t.Context(), func(_ context.Context, emit func(int) error) (err error) {
		for err == nil {
			err = emit(0)
		}
		ended = true
		return err
	}, func(int) error { consumed++; return full })
	if !errors.Is(err, full) || consumed != 1 || !ended {
		t.Errorf("consumed %d, ended %t: %v", consumed, ended, err)
	}
}

func TestTheNextItemIsMadeWhileOneIsConsumed(t *testing.T) {
	made := make(chan int, 1)
	var next int
	err := Pipe(t.Context(), func(_ context.Context, emit func(int) error) error {
		err := emit(1)
		made <- 2
		return err
	}, func(int) error { next = <-made; return nil })
	if err != nil || next != 2 {
		t.Errorf("got %d, %v", next, err)
	}
}
