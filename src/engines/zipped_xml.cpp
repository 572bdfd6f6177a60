#include "engines/zipped_xml.h"

#include <expat.h>
#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <exception>

namespace glossa::engines {
namespace {

// The parser keeps a whole tag or comment, and the names of the open elements, in memory.
constexpr std::size_t kMaxTagBytes = std::size_t{4} << 20;
constexpr int kMaxDepth = 64;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

// What the parser's callbacks share. An exception must not pass through its C frames.
struct Reading {
  XML_Parser parser;
  const ZippedXml::Visitor& visitor;
  std::string text;
  std::exception_ptr failure;
  int depth = 0;

  template <class Work>
  static void step(void* data, const Work& work) {
    Reading& reading = *static_cast<Reading*>(data);
    try {
      if (!reading.failure) work(reading);
    } catch (...) {
      reading.failure = std::current_exception();
      XML_StopParser(reading.parser, XML_FALSE);
    }
  }
};

void on_start(void* data, const char* name, const char** attributes) {
  Reading::step(data, [&](Reading& reading) {
    if (++reading.depth > kMaxDepth) throw Error(ErrorKind::Limit, "its XML is nested more than 64 deep");
    reading.text.clear();
    if (reading.visitor.start) reading.visitor.start({local_name(name), attributes});
  });
}

void on_end(void* data, const char* name) {
  Reading::step(data, [&](Reading& reading) {
    --reading.depth;
    if (reading.visitor.end) reading.visitor.end(local_name(name), reading.text);
    reading.text.clear();
  });
}

void on_text(void* data, const char* text, int length) {
  Reading::step(data, [&](Reading& reading) {
    if (reading.text.append(text, length).size() > kMaxCellBytes) throw cell_too_large();
  });
}

// Its entities could expand far beyond the size of the file.
void on_doctype(void* data, const char* /*name*/, const char* /*system*/, const char* /*shared*/, int /*inner*/) {
  Reading::step(data, [](Reading&) { throw invalid("its XML has a DOCTYPE, which no workbook has"); });
}

Error damaged(const std::string& document, std::string_view cause) {
  return invalid(fmt::format("its part {} cannot be read: {}", document, cause)).hint("open it and save it again");
}

}  // namespace

Error cell_too_large() { return {ErrorKind::Limit, "a cell is larger than 1 MiB"}; }

std::string_view Tag::operator[](std::string_view attribute) const {
  for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == attribute) return pair[1];
  }
  return "";
}

ZippedXml::ZippedXml(const std::string& path) : archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!archive_)
    throw invalid("it is not an xlsx workbook, or is damaged or has a password").hint("save it as xlsx or CSV");
}

void ZippedXml::read(const std::string& document, const Visitor& visitor) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive_.get(), document.c_str(), ZIP_FL_NOCASE), zip_fclose);
  if (!file) throw damaged(document, zip_strerror(archive_.get()));
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  Reading reading{parser.get(), visitor};
  XML_SetUserData(parser.get(), &reading);
  XML_SetElementHandler(parser.get(), on_start, on_end);
  XML_SetCharacterDataHandler(parser.get(), on_text);
  XML_SetStartDoctypeDeclHandler(parser.get(), on_doctype);

  std::string buffer(1 << 16, '\0');
  std::size_t total = 0;
  for (zip_int64_t size = 1; size > 0; total += size) {
    if (total > kMaxZippedXmlBytes)
      throw Error(ErrorKind::Limit, "it unpacks to more than 4 GiB").hint("save it as CSV");
    if (total > kMaxTagBytes + std::max<XML_Index>(XML_GetCurrentByteIndex(parser.get()), 0))
      throw Error(ErrorKind::Limit, "its XML has a tag larger than 4 MiB");
    size = zip_fread(file.get(), buffer.data(), buffer.size());
    if (size < 0) throw damaged(document, zip_file_strerror(file.get()));
    if (XML_Parse(parser.get(), buffer.data(), static_cast<int>(size), static_cast<int>(size == 0)) == XML_STATUS_OK)
      continue;
    if (reading.failure) std::rethrow_exception(reading.failure);
    throw damaged(document, XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
}

}  // namespace glossa::engines
