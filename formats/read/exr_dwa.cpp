// exr_dwa.cpp: see exr_dwa.h.
#include "read/exr_dwa.h"

#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>

#include <algorithm>
#include <stdexcept>

namespace {

constexpr int32_t band_rows = 256; // As many as a block of DWAB has.

class source_stream final : public Imf::IStream {
  public:
    explicit source_stream(const kf_exr_dwa_io *io) : IStream(""), io_(io) {}

    bool read(char *data, int count) override {
        const auto wanted = static_cast<size_t>(count);
        if (!io_->read(io_->user, position_, data, wanted)) throw std::out_of_range("cut short");
        position_ += wanted;
        return position_ < io_->size;
    }

    uint64_t tellg() override {
        return position_;
    }
    void seekg(uint64_t position) override {
        position_ = position;
    }

  private:
    const kf_exr_dwa_io *io_;
    uint64_t position_ = 0;
};

} // namespace

bool kf_exr_read_dwa(const kf_exr_dwa_io *io, int part, const char *channel, int32_t width,
                     int32_t height) {
    try {
        source_stream stream(io);
        Imf::MultiPartInputFile file(stream, 0, false);
        Imf::InputPart image(file, part);
        const Imath::Box2i window = image.header().dataWindow();
        if (window.size() != Imath::V2i(width - 1, height - 1)) return false;
        for (int32_t z = 0; z < height; z += band_rows) {
            const int32_t count = std::min(band_rows, height - z);
            void *values = io->rows(io->user, z, count);
            if (!values) return false;
            const Imath::Box2i band({window.min.x, window.min.y + z},
                                    {window.max.x, window.min.y + z + count - 1});
            Imf::FrameBuffer frame;
            frame.insert(channel, Imf::Slice::Make(Imf::FLOAT, values, band));
            image.setFrameBuffer(frame);
            image.readPixels(band.min.y, band.max.y);
        }
        return true;
    } catch (...) {
        return false;
    }
}
