#include "models/chat.h"
