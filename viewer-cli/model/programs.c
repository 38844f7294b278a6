#include "model/programs.h"

bool *find_programs(const Model *model, const Selection *selection)
{
    bool *is_program = g_new0(bool, model->symbols->objects->len);
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        const TraceStream *stream = image->stream;
        if (!selection_has_process(selection, image->process))
            continue;
        for (uint32_t index = 1; index <= stream->functions.ids.count; index++)
            if (STREAM_OBJECT(stream, STREAM_FUNCTION(stream, index)->object)->kind ==
                VGT_OBJECT_PROGRAM)
                is_program[image->functions[index]->object->index] = true;
    }
    return is_program;
}

const char *selection_command(const Selection *selection, const Model *model)
{
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (selection_has_process(selection, image->process))
            return image->command;
    }
    return "";
}
