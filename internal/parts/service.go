package parts

import (
	typev1 "github.com/grnforge/grnforge/gen/grnforge/type/v1"
	"github.com/grnforge/grnforge/internal/rpc"
)

// Service serves the Load RPC from a cache.
type Service struct {
	typev1.UnimplementedPartServiceServer
	Cache *Cache
}

// Load adds parts to the cache and pins them while the stream is open.
func (s Service) Load(stream typev1.PartService_LoadServer) error {
	var pinned []string
	defer func() { s.Cache.unpin(pinned) }()
	for request, err := range rpc.Messages(stream) {
		if err != nil {
			return err
		}
		response := &typev1.LoadResponse{}
		for _, digest := range request.GetDigests() {
			if s.Cache.pin(digest, nil) {
				pinned = append(pinned, digest)
			} else {
				response.Missing = append(response.Missing, digest)
			}
		}
		if data := request.GetData(); len(data) > 0 {
			response.Digest = Digest(data)
			s.Cache.pin(response.Digest, data)
			pinned = append(pinned, response.Digest)
		}
		if err := stream.Send(response); err != nil {
			return err
		}
	}
	return nil
}
