package engine

import (
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"
)

// receive returns a service's next response. A run of edges is large and holds neither
// parts nor progress, so it is left encoded, as the unknown field of an empty message.
func receive(stream grpc.ClientStream, responseType protoreflect.MessageType) (proto.Message, error) {
	response, edges := responseType.New().Interface(), responseType.Descriptor().Fields().ByName("edges")
	if edges == nil || edges.Message() == nil || edges.Message().FullName() != "grnforge.type.v1.Edges" {
		return response, stream.RecvMsg(response)
	}
	encoded := &emptypb.Empty{}
	if err := stream.RecvMsg(encoded); err != nil {
		return nil, err
	}
	data := encoded.ProtoReflect().GetUnknown()
	if number, _, size := protowire.ConsumeField(data); number == edges.Number() && size == len(data) {
		return encoded, nil
	}
	return response, proto.Unmarshal(data, response)
}
