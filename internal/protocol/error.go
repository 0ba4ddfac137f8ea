package protocol

import (
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/protocol/wire"
)

func FailureToWire(f *core.Failure) *wire.Failure {
	return &wire.Failure{
		Cause:   string(f.Cause),
		Message: Text(f.Message),
		Command: each(f.Command, Text),
		Output:  Text(f.Output),
		Limit:   f.Limit,
	}
}

func FailureFromWire(f *wire.Failure) *core.Failure {
	return &core.Failure{
		Cause:   core.Cause(f.GetCause()),
		Message: f.GetMessage(),
		Command: f.GetCommand(),
		Output:  f.GetOutput(),
		Limit:   f.GetLimit(),
	}
}

// ErrorToWire returns the gRPC status that attune.proto gives to an error, or nil for nil.
func ErrorToWire(err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*core.Failure](err); ok {
		return withDetail(status.New(codes.Aborted, string(f.Cause)), FailureToWire(f))
	}
	if e, ok := usage.AsKeyError(err); ok {
		detail := &wire.SettingError{Key: e.Key, Message: Text(e.Message)}
		return withDetail(status.New(codes.InvalidArgument, e.Key), detail)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return status.Error(codes.Unimplemented, err.Error())
	}
	return status.Error(codes.Unknown, Text(err.Error()))
}

func withDetail(s *status.Status, detail protoadapt.MessageV1) error {
	detailed, err := s.WithDetails(detail)
	if err != nil {
		return status.Error(codes.Unknown, Text(err.Error()))
	}
	return detailed.Err()
}

// ErrorFromWire reads the error of a call that did not succeed.
func ErrorFromWire(err error) error {
	s := status.Convert(err)
	for _, detail := range s.Details() {
		switch d := detail.(type) {
		case *wire.Failure:
			return FailureFromWire(d)
		case *wire.SettingError:
			return &usage.Error{Key: d.GetKey(), Message: d.GetMessage()}
		}
	}
	if s.Code() == codes.Unimplemented {
		return errors.ErrUnsupported
	}
	return errors.New(s.Message())
}
